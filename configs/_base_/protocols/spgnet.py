# SPGNet's sections 3.7 and 3.8. Only the last epoch is scored, and it is the result.
optim_wrapper = dict(type="OptimWrapper", optimizer=dict(type="AdamW", lr=6e-5, weight_decay=0.01))
# Five of the hundred epochs warm up.
param_scheduler = dict(type="WarmupPolyLR", warmup_share=0.05, power=0.9, by_epoch=False)

train_cfg = dict(type="EpochBasedTrainLoop", max_epochs=100, val_interval=100)
val_cfg = dict(type="ValLoop")
test_cfg = dict(type="TestLoop")

val_evaluator = dict(type="ConfusionMetric", absent_classes="zero")
test_evaluator = dict(type="ConfusionMetric", absent_classes="zero")
