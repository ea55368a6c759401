/* How a driver learns which Clang the plugin is for, without loading it. */
#ifndef CF_DRIVER_PLUGIN_STAMP_H
#define CF_DRIVER_PLUGIN_STAMP_H

/* The plugin's file holds this text, followed by the major version of its Clang and a NUL. */
#define CF_PLUGIN_STAMP "the cachefrag plugin was built for Clang "

#endif
