train: runs/data/nyt-5k/train.json
validation: runs/data/nyt-5k/validation.json
output: runs/nyt-5k-prespan
architecture: prespan
card: {language: en, license: other, datasets: [NYT-5k]}
