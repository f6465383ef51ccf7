train: runs/data/nyt-star/train.json
validation: runs/data/nyt-star/validation.json
output: runs/nyt-star-prespan
architecture: prespan
card: {language: en, license: other, datasets: [NYT-star]}
