//! The kstep engine.
