# Fine-tunes nyuv2-small. `init` writes a child that adds the folder and the classes.
_base_ = "../../guided/guided_nyu_small.py"
load_from = "nyuv2-small"
model = dict(backbone=dict(masking=0.0), decode_head=dict(known_classes=40))
# Gently, to keep what it knows; but the new classifier starts from nothing.
optim_wrapper = dict(
    optimizer=dict(lr=3e-4), paramwise_cfg=dict(custom_keys=dict(conv_seg=dict(lr_mult=10)))
)
train_dataloader = val_dataloader = test_dataloader = dict(dataset=dict(type="RGBDDataset"))
