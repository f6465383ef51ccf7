train: runs/data/webnlg-star/train.json
validation: runs/data/webnlg-star/validation.json
output: runs/ablation-prespan-no-entity-module
architecture: prespan
variant: paper
encoder: sentence-transformers/all-MiniLM-L6-v2
epochs: 8
config: {use_entity_module: false}
training:
  learning_rate: 2.0e-4
  head_learning_rate: 1.0e-3
  lr_scheduler_type: linear
  warmup_steps: 0.06
card: {language: en, license: cc-by-nc-sa-4.0, datasets: [WebNLG-star]}
