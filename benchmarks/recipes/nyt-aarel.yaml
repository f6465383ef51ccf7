train: runs/data/nyt/train.json
validation: runs/data/nyt/validation.json
output: runs/nyt-aarel
architecture: aarel
card: {language: en, license: other, datasets: [NYT]}
