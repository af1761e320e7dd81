# The twin that shows what depth adds: the same model and budget, with its depth channels zeroed.
_base_ = "./guided_nyu_base.py"
data = dict(depth_encoding=dict(type="BlankDepth"))
train_dataloader = val_dataloader = test_dataloader = dict(dataset=data)
del data
