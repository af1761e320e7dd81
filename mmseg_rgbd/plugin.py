"""Puts our classes in mmseg's registries, without importing torch before it is needed."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from .families import require_one_family

# Registered name -> the module that defines it.
REGISTERED = {
    "TimmPyramid": "models.backbones.timm_pyramid",
    "PlainViT": "models.backbones.plain_vit",
    "StagedVGG": "models.backbones.staged",
    "StagedResNet": "models.backbones.staged",
    "MiT": "models.backbones.mix_transformer",
    "DilatedResNet": "models.backbones.resnets",
    "FactorisedResNet": "models.backbones.resnets",
    "ShapeConv": "models.shape_conv",
    "ParallelEncoder": "models.encoders.parallel",
    "InterleavedEncoder": "models.encoders.interleaved",
    "BidirectionalEncoder": "models.encoders.bidirectional",
    "ThreeStreamEncoder": "models.encoders.three_stream",
    "AsymmetricEncoder": "models.encoders.asymmetric",
    "DFormerv2": "models.encoders.dformerv2",
    "GuidedEncoder": "models.encoders.guided",
    "SingleEncoder": "models.encoders.single",
    "CCM": "models.fusion.cross_modal_correction",
    "DEF": "models.fusion.enhancement_fusion",
    "ConcatFusion": "models.fusion.concat",
    "WeightedSum": "models.fusion.elementwise",
    "ProductFusion": "models.fusion.elementwise",
    "ExcitedSum": "models.fusion.channel_attention",
    "PyramidExcitedSum": "models.fusion.channel_attention",
    "SAGate": "models.fusion.separation_gate",
    "FeatureRectification": "models.fusion.rectification",
    "ContextExchange": "models.fusion.context_exchange",
    "SelectiveAttention": "models.fusion.selective_attention",
    "FusionNeck": "models.necks.fusion_neck",
    "SPGNetHead": "models.decode_heads.spgnet_head",
    "DDNetHead": "models.decode_heads.ddnet_head",
    "GuidedHead": "models.decode_heads.guided_head",
    "ACNetHead": "models.decode_heads.acnet_head",
    "ESANetHead": "models.decode_heads.esanet_head",
    "MLPHead": "models.decode_heads.mlp_head",
    "DeepLabHead": "models.decode_heads.deeplab_head",
    "HamburgerHead": "models.decode_heads.hamburger_head",
    "DistilledEncoderDecoder": "models.distillation",
    "ValidPixelCrossEntropy": "models.losses",
    "PresentClassDice": "models.losses",
    "RGBDDataPreProcessor": "models.preprocessor",
    "RGBDDataset": "datasets.rgbd",
    "NYUv2Dataset": "datasets.nyuv2",
    "NYUv2Dataset13": "datasets.nyuv2",
    "SUNRGBDDataset": "datasets.sunrgbd",
    "ScanNetDataset": "datasets.scannet",
    "RoomsDataset": "datasets.rooms",
    "MinMaxDepth": "datasets.encodings",
    "MetricDepth": "datasets.encodings",
    "BlankDepth": "datasets.encodings",
    "AlreadyEncoded": "datasets.encodings",
    "HHADepth": "datasets.hha",
    "GeometryDepth": "datasets.geometry",
    "LoadRGBD": "datasets.transforms.loading",
    "LoadLabel": "datasets.transforms.loading",
    "SimulateSensor": "datasets.transforms.sensor",
    "EncodeDepth": "datasets.transforms.encode",
    "RandomScale": "datasets.transforms.scale",
    "PackRGBDInputs": "datasets.transforms.pack",
    "ConfusionMetric": "evaluation.metric",
    "RGBDRunner": "engine.runner",
    "SafeCheckpointHook": "engine.checkpoint_hook",
    "MedianFrequencyHook": "engine.class_balance_hook",
    "FeatureCacheHook": "engine.feature_cache",
    "FusionScalarsHook": "engine.scalars_hook",
    "RGBDVisualizationHook": "engine.visualization_hook",
    "TeacherHook": "apis.teacher_hook",
    "CPUAmpOptimWrapper": "engine.precision",
    "TimmMuon": "engine.optimizers",
    "WarmupPolyLR": "engine.scheduler",
}
_MODULES = list(dict.fromkeys(f"{__package__}.{module}" for module in REGISTERED.values()))


def register_all_modules(init_default_scope: bool = True) -> None:
    """Register mmseg's classes and ours, and by default make mmseg the current scope."""
    require_one_family()
    import_module("mmseg.utils").register_all_modules(init_default_scope)
    for module in _MODULES:
        import_module(module)


def register_with_mmseg() -> None:
    """Register now if MMEngine is loaded, and otherwise as soon as a registry is first used.

    A config's `custom_imports` runs the package's `__init__` only if nothing imported the package
    before, so an early, torch-free import has to leave something behind that registers later.
    """
    if "mmengine" in sys.modules:
        register_all_modules(init_default_scope=False)
    else:
        sys.meta_path.insert(0, _RegistryFinder())


class _RegistryLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        for name in module.__all__:
            # A registry imports its locations at its first look-up.
            registry = getattr(module, name)
            registry._locations = [*registry._locations, *_MODULES]


class _RegistryFinder:
    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name == "mmengine":
            require_one_family()
        if name != "mmseg.registry":
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin:
            spec.loader = _RegistryLoader(name, spec.origin)
        return spec
