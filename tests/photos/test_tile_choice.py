import numpy as np

from forensics.photos.tiles import tile_origins


def test_chosen_tiles_reach_every_quarter_of_a_photo():
    origins = tile_origins(np.full((768, 1024, 3), 99, np.uint8), 64, 8)
    assert len(origins) == 8
    assert len({(top // 384, left // 512) for top, left in origins}) == 4


def test_clipped_tiles_are_passed_over():
    pixels = np.full((192, 192, 3), 99, np.uint8)
    pixels[:64], pixels[64:128] = 255, 0
    assert tile_origins(pixels, 64, 8) == [(128, 0), (128, 64), (128, 128)]
