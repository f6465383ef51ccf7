train: runs/data/re-docred/train.json
validation: runs/data/re-docred/validation.json
unlabelled: runs/data/re-docred/unlabelled.txt
teacher: runs/starter-teacher
output: runs/starter
epochs: 12
batch_size: 48
config: {head_size: 160}
training: {learning_rate: 4e-4, head_learning_rate: 2e-3}
card: {language: en, license: mit, datasets: [Re-DocRED]}
