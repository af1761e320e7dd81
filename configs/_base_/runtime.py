custom_imports = dict(imports=["mmseg_rgbd"])
default_scope = "mmseg"
runner_type = "RGBDRunner"

randomness = dict(seed=0)
sync_bn = "torch"  # Takes effect on several GPUs.
env_cfg = dict(mp_cfg=dict(opencv_num_threads=0), dist_cfg=dict(backend="nccl"))

default_hooks = dict(
    logger=dict(type="LoggerHook", interval=20),
    checkpoint=dict(type="SafeCheckpointHook", interval=1, max_keep_ckpts=2),
    fusion_scalars=dict(type="FusionScalarsHook"),
    visualization=dict(type="RGBDVisualizationHook", interval=50),
)
visualizer = dict(type="Visualizer", vis_backends=[dict(type="LocalVisBackend")])
tta_model = dict(type="SegTTAModel")
