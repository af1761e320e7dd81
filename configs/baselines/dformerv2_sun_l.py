# DFormerv2-L on SUN RGB-D, under SPGNet's protocol.
_base_ = [
    "../_base_/methods/dformerv2_l.py",
    "../_base_/datasets/sunrgbd.py",
    "../_base_/protocols/epochs100.py",
]
train_dataloader = dict(batch_size=16)
model = dict(backbone=dict(drop_path_rate=0.27), decode_head=dict(channels=1024, num_classes=37))
optim_wrapper = dict(optimizer=dict(lr=8e-5))
importer = "dformerv2_sun"
