"""Defaults that the command line, the flows and schedule files share."""

STORE = "features.zarr"
FEATURES = "wavelet,lbp,rlrn"
DEMO_FOLDER = "forensics-demo"
EVALUATION_FOLDER = "evaluation"
VERDICTS_FOLDER = "verdicts"
UI_PORT = 4200
# Up to these limits, `predict` and `locate` finish before a cluster would have started.
FEW_PHOTOS = 48
FEW_BYTES = 40_000_000
