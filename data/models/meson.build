# Copied, so that the programs also find them when they run from the build folder.
models = []
foreach id : ['abdomen-ct', 'abdomen-mr', 'click', 'heart-mr', 'liver-tumor-ct']
  models += fs.copyfile(id + '.safetensors', install: true, install_dir: model_dir)
endforeach
