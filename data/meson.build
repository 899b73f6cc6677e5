subdir('models')
