from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, PngImagePlugin

from forensics.errors import PhotoError, UsageError
from forensics.history.checks import Outcome
from forensics.history.encoders import read_encoders
from forensics.history.learning import camera_encoder
from forensics.photos.formats import jpeg
from forensics.sample.originals import in_camera_layout
from tests.history.files import disguised, history, known, opened, original, saved

IPTC = "http://cv.iptc.org/newscodes/digitalsourcetype/"


def signs(data):
    found = history(data, with_pixels=True)
    return {each.name: each.sentence for each in found.checks if each.outcome == Outcome.SIGN}


def test_an_original_of_a_known_camera_is_camera_like():
    place = {1: "S", 2: (33.0, 30.0, 0.0), 3: "E", 4: (151.0, 15.0, 0.0)}
    found = history(original(GPSInfo=place, Software="Firmware 1.2"), with_pixels=True)
    assert (found.verdict, found.reason) == ("camera_like", "")
    assert (found.claims.camera, found.claims.location) == ("Birch B2", (-33.5, 151.25))
    assert {"Thumbnail", "JPEG tables", "Size"} <= {
        each.name for each in found.checks if each.outcome == Outcome.PASSED
    }


def test_another_model_of_a_known_maker_is_compared_with_its_sisters():
    assert history(original("Birch B9")).verdict == "camera_like"


def test_a_known_model_is_doubted_in_the_layout_of_its_makers_older_ones():
    found = history(original("Apple iPhone 7"))
    assert found.verdict == "inconclusive" and "not as the Apple iPhone 7 does" in found.reason


def test_an_unfamiliar_camera_is_inconclusive_even_if_it_uses_a_common_library():
    assert "unfamiliar" in history(original("Acme One")).reason
    exif = Image.Exif()
    exif.update({271: "Acme", 272: "One"})
    for data in (original("Acme One"), saved(original(), exif=exif)):
        assert history(data).verdict == "inconclusive"


@pytest.mark.parametrize("camera", ["Birch B2", "Acme One"])
@pytest.mark.parametrize("options", [{"quality": 90}, {"quality": "keep"}, {"progressive": True}])
def test_a_resave_that_keeps_the_exif_is_processed(camera, options):
    found = history(saved(original(camera), **options))
    assert found.verdict == "processed" and found.reason.startswith("Metadata")


def test_a_librarys_heic_counts_only_against_a_maker_whose_heics_are_known():
    assert history(saved(original("Apple iPhone 99"), "HEIF")).verdict == "processed"
    assert history(saved(original(), "HEIF")).verdict == "inconclusive"


def test_a_library_shows_without_its_jfif_segment():
    segments = jpeg.main_frame(saved(original(), quality="keep"))[0]
    data = jpeg.START + b"".join(each.head + each.coded for each in segments[1:]) + jpeg.END
    assert "libjpeg" in history(data).reason and history(data).verdict == "processed"


@pytest.mark.parametrize(
    ("data", "verdict", "words"),
    [
        (lambda: original(Software="Adobe Photoshop 25.0"), "processed", "Photoshop 25.0 saved"),
        (lambda: original(DateTime="2025:01:01 00:00:00"), "inconclusive", "but changed 2025"),
        (lambda: saved(original(), exif=b"", quality=80, optimize=True), "processed", "Telegram"),
        (lambda: saved(original(), "PNG", exif=b""), "processed", "a PNG file"),
        (lambda: saved(original(), "TIFF", exif=b""), "inconclusive", "TIFF"),
        (lambda: in_camera_layout(original()), "inconclusive", "names no camera"),
    ],
)
def test_the_reason_names_what_was_found(data, verdict, words):
    found = history(data())
    assert found.verdict == verdict and words in found.reason


def test_a_forger_who_copies_the_whole_header_is_left_to_the_other_checks():
    source = original()
    assert signs(disguised(source, source)) == {}
    earlier = signs(disguised(saved(source, quality=70), source))
    assert earlier == {
        "Earlier save": "Pixels: it was saved before, as a JPEG of quality about 70."
    }
    assert list(signs(disguised(original(seed=2), source))) == ["Thumbnail"]
    cropped = saved(saved(source, quality=70), "PNG", lambda image: image.crop((5, 3, 384, 230)))
    found = signs(disguised(cropped, source))
    assert "as if cropped" in found["Size"] and "3 px across and 5 px down" in found["Cropped grid"]


def test_tone_and_enlargement_show_in_the_pixels():
    source = saved(original(), quality=80)
    curve = np.rint(255 * (np.arange(256) / 255) ** 0.8).astype(int).tolist() * 3
    assert "gamma about 0.8" in signs(saved(source, "PNG", lambda im: im.point(curve)))["Tone"]
    larger = saved(source, "PNG", lambda image: image.resize((768, 512), Image.Resampling.BICUBIC))
    assert "enlarged 2 times" in signs(larger)["Enlargement"]


def test_resizing_is_noted_and_accuses_nothing():
    def resampling(data):
        checks = history(data, with_pixels=True).checks
        return next(each.outcome for each in checks if each.name == "Resampling")

    larger = saved(original(), change=lambda image: image.resize((504, 336)), quality=92)
    assert (resampling(original()), resampling(larger)) == (Outcome.PASSED, Outcome.NOTED)


def test_a_screenshot_shows_in_the_pixels_and_accuses_no_camera():
    def on_a_screen(image):
        screen = Image.new("RGB", (384, 640))
        screen.paste(image, (0, 190))
        return screen

    capture = saved(original(), "PNG", on_a_screen, exif=b"")
    assert history(capture, with_pixels=True).reason.endswith("as in a screenshot.")
    assert "Screenshot" not in signs(saved(original(), "PNG", on_a_screen))


def png_with(key, text, **options):
    notes = PngImagePlugin.PngInfo()
    notes.add_text(key, text, **options)
    return saved(original(), "PNG", pnginfo=notes, exif=b"")


def commented(kind, text):
    exif = Image.Exif()
    exif[0x8769] = {0x9286: b"UNICODE\0" + text.encode("utf-16-be")}
    return saved(original(), kind, exif=exif)


@pytest.mark.parametrize(
    "data",
    [
        lambda: png_with("prompt", '{"3": {"class_type": "KSampler"}}'),
        lambda: png_with("parameters", "a car\nSteps: 20, Sampler: Euler", zip=True),
        lambda: png_with("invokeai_metadata", "{}"),
        lambda: png_with("Software", "NovelAI"),
        lambda: commented("WEBP", "a car\nSteps: 20, Sampler: Euler"),
        lambda: saved(
            original(), xmp=f'<a e:DigitalSourceType="{IPTC}trainedAlgorithmicMedia"/>'.encode()
        ),
        lambda: png_with(
            "XML:com.adobe.xmp",
            f"<e:DigitalSourceType>{IPTC}compositeWithTrainedAlgorithmicMedia</e:DigitalSourceType>",
        ),
    ],
)
def test_a_declared_generator_is_found(data):
    found = history(data())
    assert found.verdict == "generated" and found.reason.startswith("Metadata: ")


def test_only_a_declaration_makes_a_picture_generated():
    assert history(original(ImageDescription="Not Midjourney, really")).verdict == "camera_like"
    assert history(png_with("prompt", "Say cheese")).verdict == "processed"
    assert "screenshot" in history(commented("PNG", "Screenshot")).reason


def test_a_table_is_saved_whole_and_a_bad_one_is_named(tmp_path):
    (path := tmp_path / "table.json").write_bytes(known().json())
    assert read_encoders(path) == known()
    path.write_bytes(known().json().replace(b'"tables": ["', b'"tables": ["00', 1))
    with pytest.raises(UsageError, match=r"table\.json is no table.*64 steps"):
        read_encoders(path)
    with pytest.raises(PhotoError, match="no original"):
        camera_encoder(original(Software="GIMP 2.10"), known())


@pytest.fixture(scope="module", params=["JPEG", "HEIF", "PNG", "WEBP"])
def sound(request):
    data = original(GPSInfo={2: (1.0, 2.0, 3.0), 4: (1.0, 2.0, 3.0)})
    return data if request.param == "JPEG" else saved(data, request.param)


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=80)
@given(st.dictionaries(st.integers(2, 900), st.integers(0, 255), max_size=12), st.integers(0, 9000))
def test_a_damaged_file_gets_a_verdict_or_a_photo_error(sound, changes, cut):
    data = bytearray(sound[: cut if cut % 3 == 0 else None])
    exif_at = max(sound.find(b"MM\0*") - 2, 0) * (cut % 2)
    for at, value in changes.items():
        if exif_at + at < len(data):
            data[exif_at + at] = value
    with suppress(PhotoError):
        found = history(bytes(data))
        assert bool(found.reason) == (found.verdict != "camera_like")


def test_a_damaged_thumbnail_is_not_compared():
    source = original()
    start = source.index(jpeg.MAGIC, 2)
    broken = source[: start + 30] + bytes(400) + source[start + 430 :]
    assert opened(broken).size == (384, 256) and "Thumbnail" not in signs(broken)
