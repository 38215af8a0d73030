"""What every client shares, ours and the SDKs': the proxy, the authorities to trust, and our name."""
