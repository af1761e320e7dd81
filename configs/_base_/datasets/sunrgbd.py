_base_ = "./nyuv2.py"
sun = dict(type="SUNRGBDDataset", data_root="data/sunrgbd")
# Frames of every camera are scored at 480x640, their labels too.
scoring = [
    *_base_.test_dataloader.dataset.pipeline[:2],
    dict(type="LoadLabel"),
    dict(type="Resize", scale=(640, 480)),
    dict(type="PackRGBDInputs"),
]
train_dataloader = dict(batch_size=4, dataset=sun)
val_dataloader = dict(dataset=dict(sun, pipeline=scoring))
test_dataloader = dict(dataset=dict(sun, pipeline=scoring))
del sun, scoring  # Overriding these in a child would change nothing.
