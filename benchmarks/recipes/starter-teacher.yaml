train: runs/data/re-docred/train.json
validation: runs/data/re-docred/validation.json
output: runs/starter-teacher
encoder: FacebookAI/roberta-base
epochs: 5
card: {language: en, license: mit, datasets: [Re-DocRED]}
