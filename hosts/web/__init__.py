"""The local web page where the owner sees and steers memory."""
