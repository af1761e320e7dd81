# A check of the model and the install: the full SPGNet learns four training frames by heart.
_base_ = "../spgnet_nyu.py"
model = dict(backbone=dict(rgb=dict(pretrained=False), depth=dict(pretrained=False)))

frames = dict(_base_.test_dataloader.dataset, split="train", indices=[0, 200, 400, 600])
train_dataloader = dict(batch_size=4, num_workers=0, dataset=frames)
val_dataloader = dict(num_workers=0, dataset=frames)
test_dataloader = dict(num_workers=0, dataset=frames)

optim_wrapper = dict(optimizer=dict(lr=2e-3))
train_cfg = dict(max_epochs=50, val_interval=10)
default_hooks = dict(checkpoint=dict(interval=10))
