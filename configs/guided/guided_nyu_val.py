# For making choices: trains on `fit`, scores on `val`, and never reads a test frame.
_base_ = "./guided_nyu_small.py"
train_dataloader = dict(dataset=dict(split="fit"))
val_dataloader = dict(dataset=dict(split="val"))
test_dataloader = dict(dataset=dict(split="val"))
