# The recipe of nyuv2-base, which wants a GPU.
_base_ = "./guided_nyu_small.py"
vit = dict(name="vit_base_patch14_dinov2.lvd142m", tuned_blocks=4, rank=8)
model = dict(backbone=dict(rgb=vit, masking=0.0))
del vit
custom_hooks = []  # Every input is new, so there is nothing to cache.
train_pipeline = [
    dict(type="LoadRGBD"),
    dict(type="SimulateSensor"),
    dict(type="EncodeDepth", encoding=dict()),
    dict(type="LoadLabel"),
    dict(type="RandomResize", scale=(560, 420), ratio_range=(1.0, 1.5), keep_ratio=True),
    dict(type="RandomCrop"),
    dict(
        type="PhotoMetricDistortion",
        brightness_delta=24,
        contrast_range=(0.8, 1.2),
        saturation_range=(0.8, 1.2),
        hue_delta=2,
    ),
    dict(type="RandomFlip", prob=0.5),
    dict(type="PackRGBDInputs"),
]
train_dataloader = dict(num_workers=4, dataset=dict(pipeline=train_pipeline))
optim_wrapper = dict(paramwise_cfg=dict(custom_keys={"backbone.rgb.": dict(lr_mult=0.1)}))
