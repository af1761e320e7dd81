_base_ = "./sunrgbd.py"
data = dict(depth_encoding=dict(type="MetricDepth"))
train_dataloader = val_dataloader = test_dataloader = dict(dataset=data)
del data
