/* Takes a process's output away from whoever started it, and keeps it in files together with its
 * exit status. capture/recording_format.h names the files. */
#pragma once

/* From now on, standard output and error go to a new file in `folder`. Does nothing for NULL. */
void output_divert(const char *folder);
