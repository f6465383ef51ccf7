train: runs/data/re-docred/train.json
validation: runs/data/re-docred/validation.json
unlabelled: runs/data/re-docred/unlabelled.txt
teacher: runs/starter-teacher
output: runs/starter
epochs: 7
batch_size: 20
config: {head_size: 160}
training: {learning_rate: 3e-4, head_learning_rate: 2e-3, warmup_steps: 0.04}
card: {language: en, license: mit, datasets: [Re-DocRED]}
