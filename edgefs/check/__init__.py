"""Will a support set work, and what should be mended? The analysis behind `edgefs check`."""
