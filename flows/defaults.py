"""Defaults that the command line, the flows and schedule files share."""

STORE = "features.zarr"
FEATURES = "wavelet,lbp,rlrn"
DEMO_FOLDER = "forensics-demo"
EVALUATION_FOLDER = "evaluation"
VERDICTS_FOLDER = "verdicts"
UI_PORT = 4200
