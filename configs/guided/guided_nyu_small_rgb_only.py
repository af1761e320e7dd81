# The twin that shows what depth adds: the same model and budget, with its depth channels zeroed.
_base_ = "./guided_nyu_small.py"
_base_.train_dataloader.dataset.pipeline[2].encoding.type = "BlankDepth"
_base_.val_dataloader.dataset.pipeline[1].encoding.type = "BlankDepth"
_base_.test_dataloader.dataset.pipeline[1].encoding.type = "BlankDepth"
_base_.tta_pipeline[1].encoding.type = "BlankDepth"
