_base_ = "mmseg_rgbd::spgnet/spgnet_rooms.py"
widths = [4, 8]
backbone = dict(channels=[4, 8, 8, 8], stem_type="deep", stem_width=4, out_indices=[1, 2])
model = dict(
    backbone=dict(rgb=backbone, depth=backbone),
    neck=dict(
        rgb_channels=widths,
        depth_channels=widths,
        correct=dict(num_heads=[1, 1], pool_ratio=[4, 2]),
        fuse=dict(_delete_=True, type=["WeightedSum", "DEF"]),
    ),
    decode_head=dict(in_channels=widths, channels=12, dropout_ratio=0.0),
)
train_dataloader = dict(batch_size=2, dataset=dict(data_root="rooms"))
val_dataloader = dict(dataset=dict(data_root="rooms"))
test_dataloader = dict(dataset=dict(data_root="rooms"))
optim_wrapper = dict(optimizer=dict(lr=3e-2))
train_cfg = dict(max_epochs=16, val_interval=16)
default_hooks = dict(checkpoint=dict(interval=14))
