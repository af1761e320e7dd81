# How CMX, PrimKD and DFormerv2 train.
_base_ = "../runtime.py"
optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="AdamW", lr=6e-5, weight_decay=0.01),
    paramwise_cfg=dict(norm_decay_mult=0, bias_decay_mult=0),
)
param_scheduler = dict(type="WarmupPolyLR", warmup_share=0.02, by_epoch=False)
