# DDNet's section 4.2. Only the last epoch is scored, and it is the result.
optim_wrapper = dict(
    type="OptimWrapper", optimizer=dict(type="SGD", lr=0.005, momentum=0.9, weight_decay=5e-4)
)
# The rate changes every 25 of the 250 epochs.
param_scheduler = dict(type="WarmupPolyLR", warmup_share=0, power=0.9, stairs=10, by_epoch=False)

train_cfg = dict(type="EpochBasedTrainLoop", max_epochs=250, val_interval=250)
val_cfg = dict(type="ValLoop")
test_cfg = dict(type="TestLoop")

val_evaluator = dict(type="ConfusionMetric")
test_evaluator = dict(type="ConfusionMetric")
