foreach folder : ['core', 'viewer', 'files', 'scans', 'segment', 'edit', 'compare', 'measure', 'cohort', 'pacs', 'help', 'window']
  subdir(folder)
endforeach
