# What SPGNet's section 3.8 holds all methods to. Only the last epoch is scored: it is the result.
train_cfg = dict(type="EpochBasedTrainLoop", max_epochs=100, val_interval=100)
val_cfg = dict(type="ValLoop")
test_cfg = dict(type="TestLoop")

val_evaluator = dict(type="ConfusionMetric", absent_classes="zero")
test_evaluator = dict(type="ConfusionMetric", absent_classes="zero")
