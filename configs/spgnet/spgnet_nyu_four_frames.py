# A check of the model and the install: the full SPGNet learns four training frames by heart.
_base_ = "../spgnet_nyu.py"
model = dict(
    data_preprocessor=dict(size=(240, 320)),
    backbone=dict(rgb=dict(pretrained=False), depth=dict(pretrained=False)),
)

# At half size, labels too.
train_pipeline = val_pipeline = [
    dict(type="LoadRGBD"),
    dict(type="EncodeDepth"),
    dict(type="LoadLabel"),
    dict(type="Resize"),
    dict(type="PackRGBDInputs"),
]
frames = dict(split="train", indices=[0, 200, 400, 600])
frames.update(test_size=(240, 320), pipeline=val_pipeline)
train_dataloader = dict(batch_size=4, num_workers=0, dataset=frames)
val_dataloader = dict(num_workers=0, dataset=frames)
test_dataloader = dict(num_workers=0, dataset=frames)

optim_wrapper = dict(optimizer=dict(lr=3e-3))
train_cfg = dict(max_epochs=100, val_interval=25)
default_hooks = dict(checkpoint=dict(interval=25))
