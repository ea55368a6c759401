/* Turns the host's environment into cf_options. */
#ifndef CF_COLLECT_SETTINGS_H
#define CF_COLLECT_SETTINGS_H

/* Also opens the log, and prints the help and the warnings that the options call for. */
void cf_settings_load(void);

#endif
