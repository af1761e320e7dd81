# The same with a picture, such as a thermal image, in place of depth. The head starts afresh, as
# nyuv2-small's has learnt geometry.
_base_ = "./depth.py"
load_from = None
model = dict(decode_head=dict(voting=None, known_classes=0))
optim_wrapper = dict(
    optimizer=dict(lr=2e-3), paramwise_cfg=dict(custom_keys=dict(conv_seg=dict(lr_mult=1)))
)
# SimulateSensor works on metres, which a picture lacks.
train_pipeline = [step for step in _base_.train_pipeline if step["type"] != "SimulateSensor"]
data = dict(depth_encoding=dict(type="AlreadyEncoded"))
train_dataloader = dict(dataset=dict(data, pipeline=train_pipeline))
val_dataloader = test_dataloader = dict(dataset=data)
del data
