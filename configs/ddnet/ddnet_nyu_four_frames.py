# A check of the model and the install: DDNet learns four training frames by heart.
_base_ = "../ddnet_nyu.py"
model = dict(backbone=dict(dropout=0), decode_head=dict(stage_dropout=0))

# At half the paper's size.
frames = dict(split="train", indices=[0, 200, 400, 600], test_size=(120, 160))
train_dataloader = dict(batch_size=4, num_workers=0, dataset=frames)
val_dataloader = dict(num_workers=0, dataset=frames)
test_dataloader = dict(num_workers=0, dataset=frames)

optim_wrapper = dict(optimizer=dict(_delete_=True, type="AdamW", lr=1e-3))
param_scheduler = dict(warmup_share=0.05, stairs=None)
train_cfg = dict(max_epochs=250, val_interval=50)
default_hooks = dict(checkpoint=dict(interval=50))
