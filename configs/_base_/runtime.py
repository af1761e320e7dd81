custom_imports = dict(imports=["mmseg_rgbd"])
default_scope = "mmseg"
runner_type = "RGBDRunner"

randomness = dict(seed=0)
sync_bn = "torch"  # Takes effect on several GPUs.
env_cfg = dict(mp_cfg=dict(opencv_num_threads=0), dist_cfg=dict(backend="nccl"))

onednn = True  # On a CPU with AVX-512, matrix products go to oneDNN.
fused_optimizer = True  # Adam and AdamW take each step in one kernel.
frame_cache_gb = 10  # The disk space for decoded training frames. 0 turns that cache off.

# RGBDRunner adds those of ours to any config that lacks them. None turns one off.
default_hooks = dict(
    logger=dict(type="LoggerHook", interval=20),
    checkpoint=dict(type="SafeCheckpointHook", interval=1, max_keep_ckpts=2),
    visualization=dict(type="RGBDVisualizationHook", interval=50),
    setup_check=dict(type="SetupCheckHook"),
    run_record=dict(type="RunRecordHook"),
    step_seed=dict(type="StepSeedHook"),
    finite_guard=dict(type="FiniteGuardHook"),
    share_buffers=dict(type="ShareBuffersHook"),
    frame_cache=dict(type="FrameCacheHook"),
    fusion_scalars=dict(type="FusionScalarsHook"),
)
visualizer = dict(
    type="SegLocalVisualizer", name="visualizer", vis_backends=[dict(type="LocalVisBackend")]
)
tta_model = dict(type="SegTTAModel")
