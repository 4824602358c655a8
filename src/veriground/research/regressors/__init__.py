"""TransVG and SwimVG, which regress one box for any phrase. They need PyTorch."""
