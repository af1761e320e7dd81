# The demo's model: a narrow SPGNet, trained from nothing on generated rooms of 72x96.
_base_ = "../spgnet_nyu.py"
widths = [16, 16, 32, 32]
backbone = dict(
    name="resnet10t",
    pretrained=False,
    channels=widths,
    stem_width=8,
    stem_type="",
    zero_init_last=False,
)
model = dict(
    backbone=dict(rgb=backbone, depth=backbone),
    neck=dict(rgb_channels=widths, depth_channels=widths),
    decode_head=dict(in_channels=widths, channels=32, num_classes=7),
)

train_pipeline = [
    dict(step, factors=[1.0, 1.125, 1.25]) if step["type"] == "RandomScale" else step
    for step in _base_.train_pipeline
]
rooms = dict(type="RoomsDataset", data_root="work_dirs/demo/rooms")
rooms.update(crop_size=(72, 96), test_size=(72, 96))
train_dataloader = dict(batch_size=8, num_workers=0, dataset=dict(rooms, pipeline=train_pipeline))
val_dataloader = test_dataloader = dict(num_workers=0, dataset=rooms)

optim_wrapper = dict(optimizer=dict(lr=8e-3, fused=True))
train_cfg = dict(max_epochs=10, val_interval=10)
