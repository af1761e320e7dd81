# The demo's twin: the same model and training, with its depth blanked.
_base_ = "./spgnet_rooms.py"
_base_.train_dataloader.dataset.pipeline[1].encoding.type = "BlankDepth"
_base_.val_dataloader.dataset.pipeline[1].encoding.type = "BlankDepth"
_base_.test_dataloader.dataset.pipeline[1].encoding.type = "BlankDepth"
_base_.tta_pipeline[1].encoding.type = "BlankDepth"
