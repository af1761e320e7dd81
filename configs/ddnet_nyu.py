# DDNet on NYU Depth V2: the best row of its Table 1.
_base_ = [
    "./_base_/models/ddnet.py",
    "./_base_/datasets/nyuv2_resized.py",
    "./_base_/protocols/ddnet.py",
    "./_base_/runtime.py",
]

# No augmentation, and labels are at half size too.
train_pipeline = _base_.val_pipeline
data = dict(test_size=(240, 320))
train_dataloader = dict(batch_size=8, dataset=dict(data, pipeline=train_pipeline))
val_dataloader = test_dataloader = dict(dataset=data)
del data
