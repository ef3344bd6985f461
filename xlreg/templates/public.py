"""Public data for the examples that the two chapters lack. The figures are R's."""

from xlreg.templates.textbook import Data

# fmt: off
UK_GAS: Data = {
    "Quarter": [f"{year} Q{quarter}" for year in range(1980, 1987) for quarter in (1, 2, 3, 4)],
    "Gas Used": (840.5, 414.6, 217.7, 670.8, 848.5, 437, 209.7, 701.2, 925.3, 443.4, 214.5, 683.6,
        917.3, 515.5, 224.1, 694.8, 989.4, 477.1, 233.7, 730, 1087, 534.7, 281.8, 787.6, 1163.9,
        613.1, 347.4, 782.8),
}
GEARBOXES: Data = {
    "Manual": ["Yes" if flag == "1" else "No" for flag in "11100000000000000111000001111111"],
    "Weight": (2.62, 2.875, 2.32, 3.215, 3.44, 3.46, 3.57, 3.19, 3.15, 3.44, 3.44, 4.07, 3.73, 3.78,
        5.25, 5.424, 5.345, 2.2, 1.615, 1.835, 2.465, 3.52, 3.435, 3.84, 3.845, 1.935, 2.14, 1.513,
        3.17, 2.77, 3.57, 2.78),
    "Horsepower": (110, 110, 93, 110, 175, 105, 245, 62, 95, 123, 123, 180, 180, 180, 205, 215, 230,
        66, 52, 65, 97, 150, 150, 245, 175, 66, 91, 113, 264, 175, 335, 109),
}
# fmt: on

UK_GAS_NOTE = (
    "Gas used in the UK, in millions of therms. From Durbin and Koopman, Time Series Analysis by "
    "State Space Methods (2001), by way of R's UKgas."
)
GEARBOXES_NOTE = (
    "32 cars, with weights in thousands of pounds. From Motor Trend (1974) and Henderson and "
    "Velleman, Biometrics 37 (1981), by way of R's mtcars."
)
