"""Tell from pixels alone which camera model took a photo, and whether it was spliced."""

from forensics.lazy import lazy_exports

__version__ = "0.1.0"
_EXPORTS = {
    "Cue": "forensics.localization.reading",
    "FeatureTransformer": "forensics.extraction.transformer",
    "Features": "forensics.features.catalogue",
    "ForensicsError": "forensics.errors",
    "Reading": "forensics.localization.reading",
    "Variant": "forensics.photos.variants",
    "features": "forensics.features",
    "load_model": "forensics.models.folder",
    "open_features": "forensics.store.dataset",
    "read_history": "forensics.history.history",
    "read_photo": "forensics.photos.decode",
    "register": "forensics.plugins",
    "score_map": "forensics.evaluation.maps",
    "score_maps": "forensics.evaluation.other_tools",
}
__all__ = list(_EXPORTS)
__getattr__ = lazy_exports(_EXPORTS)
