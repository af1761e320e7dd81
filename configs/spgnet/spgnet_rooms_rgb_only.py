# The demo's twin: the same model and training, with its depth blanked.
_base_ = "./spgnet_rooms.py"
data = dict(depth_encoding=dict(type="BlankDepth"))
train_dataloader = val_dataloader = test_dataloader = dict(dataset=data)
del data
