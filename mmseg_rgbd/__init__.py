"""RGB-D semantic segmentation for MMSegmentation."""

from .plugin import lazy_exports, register_with_mmseg

__version__ = "0.2.0"

__getattr__, __dir__ = lazy_exports(
    __name__,
    Pyramid="interfaces",
    PyramidPair="interfaces",
    RGBDInferencer="inference.inferencer",
    Segmentation="inference.segmentation",
    UserError="errors",
    config_path="config",
    load_config="config",
    optimize_for_inference="inference.fast.segmentor",
    register_all_modules="plugin",
)

register_with_mmseg()
