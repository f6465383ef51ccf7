train: runs/data/webnlg-star/train.json
validation: runs/data/webnlg-star/validation.json
output: runs/webnlg-star-aarel-paper
architecture: aarel
variant: paper
# The paper gives no hyperparameters. These let it learn in eight epochs.
epochs: 8
batch_size: 16
training:
  learning_rate: 1.0e-4
  head_learning_rate: 5.0e-4
  lr_scheduler_type: linear
  warmup_steps: 0.06
card: {language: en, license: cc-by-nc-sa-4.0, datasets: [WebNLG-star]}
