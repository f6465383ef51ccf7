train: runs/data/nyt-star/train.json
validation: runs/data/nyt-star/validation.json
output: runs/nyt-star-aarel-paper
architecture: aarel
variant: paper
card: {language: en, license: other, datasets: [NYT-star]}
