_base_ = "./nyuv2.py"
encoding = dict(type="MetricDepth")
_base_.train_dataloader.dataset.pipeline[1].encoding = encoding
_base_.val_dataloader.dataset.pipeline[1].encoding = encoding
_base_.test_dataloader.dataset.pipeline[1].encoding = encoding
_base_.tta_pipeline[1].encoding = encoding
del encoding
