_base_ = "./sunrgbd.py"
data = dict(depth_encoding=dict(type="HHADepth"))
train_dataloader = val_dataloader = test_dataloader = dict(dataset=data)
del data
