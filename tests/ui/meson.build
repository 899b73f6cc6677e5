foreach folder : ['core', 'viewer', 'files', 'segment', 'edit', 'compare', 'measure', 'cohort', 'window']
  subdir(folder)
endforeach
