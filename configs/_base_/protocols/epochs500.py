# The field's usual protocol. `test` averages five scales and their flips, as with --tta.
_base_ = "./epochs100.py"
train_cfg = dict(max_epochs=500, val_interval=500)
tta = True
