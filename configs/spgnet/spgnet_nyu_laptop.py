# SPGNet for an hour on two cores: the same CCM and DEF, narrower, on frames of half the size.
_base_ = "./spgnet_nyu_convnext.py"
widths = [32, 64, 96, 128]
model = dict(
    backbone=dict(depth=dict(name="resnet18.a1_in1k")),
    neck=dict(out_channels=widths),
    decode_head=dict(in_channels=widths),
)

train_pipeline = [
    dict(step, factors=[0.5, 0.55, 0.6]) if step["type"] == "RandomScale" else step
    for step in _base_.train_pipeline
]
data = dict(crop_size=(240, 320), test_size=(240, 320))
train_dataloader = dict(batch_size=4, num_workers=0, dataset=dict(data, pipeline=train_pipeline))
val_dataloader = test_dataloader = dict(num_workers=0, dataset=data)
del data

# The new layers have few steps to learn in; the pretrained ones need little.
optim_wrapper = dict(
    optimizer=dict(lr=1.5e-3, fused=True),
    paramwise_cfg=dict(
        custom_keys={"backbone.rgb": dict(lr_mult=0.1), "backbone.depth": dict(lr_mult=0.3)}
    ),
)
train_cfg = dict(max_epochs=5, val_interval=5)
