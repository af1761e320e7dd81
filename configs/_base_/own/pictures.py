# The same with a picture, such as a thermal image, in place of depth. The head starts afresh, as
# nyuv2-small's has learnt geometry.
_base_ = "./depth.py"
load_from = None
model = dict(decode_head=dict(voting=None, known_classes=0))
optim_wrapper = dict(
    optimizer=dict(lr=2e-3), paramwise_cfg=dict(custom_keys=dict(conv_seg=dict(lr_mult=1)))
)
del _base_.train_dataloader.dataset.pipeline[1]  # SimulateSensor
_base_.train_dataloader.dataset.pipeline[1].encoding.type = "AlreadyEncoded"
_base_.val_dataloader.dataset.pipeline[1].encoding.type = "AlreadyEncoded"
_base_.test_dataloader.dataset.pipeline[1].encoding.type = "AlreadyEncoded"
_base_.tta_pipeline[1].encoding.type = "AlreadyEncoded"
