# SPGNet's section 3.7.
_base_ = "./epochs100.py"
optim_wrapper = dict(type="OptimWrapper", optimizer=dict(type="AdamW", lr=6e-5, weight_decay=0.01))
# Five of the hundred epochs warm up.
param_scheduler = dict(type="WarmupPolyLR", warmup_share=0.05, power=0.9, by_epoch=False)
